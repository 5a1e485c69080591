import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config({
  files: ["src/**", "test/**"].map((folder) => `${folder}/*.{ts,tsx}`),
  extends: [js.configs.recommended, typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: process.cwd() } },
  rules: {
    eqeqeq: "error",
    "max-len": ["error", { code: 110 }],
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/no-floating-promises": [
      "error",
      { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
    ],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
  },
});
