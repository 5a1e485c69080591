/** In the order of model::FrameKind. `colour` names a CSS variable, which depends on the theme. */
export const FRAME_KINDS = [
  { label: "Interpreted", colour: "--interpreted" },
  { label: "C1", colour: "--baseline" },
  { label: "C2", colour: "--optimized" },
  { label: "Inlined", colour: "--inlined" },
  { label: "Native method", colour: "--native-method" },
  { label: "Stub", colour: "--stub" },
  { label: "JVM", colour: "--vm" },
  { label: "Native", colour: "--native" },
  { label: "Marker", colour: "--marker" },
] as const;

export const INLINED = FRAME_KINDS.findIndex(({ label }) => label === "Inlined");
