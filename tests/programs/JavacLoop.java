import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * `JavacLoop SECONDS` compiles java.util and its subpackages, from the running JDK's src.zip, again and again.
 * It unpacks them under java.io.tmpdir until it exits.
 */
public class JavacLoop {
  private static final boolean MODULAR = !System.getProperty("java.version").startsWith("1.");
  private static final String PACKAGE = MODULAR ? "java.base/java/util/" : "java/util/";

  public static void main(String[] args) throws IOException {
    File folder = Files.createTempDirectory("javac-loop").toFile();
    folder.deleteOnExit();
    List<File> sources = unpack(folder);
    List<String> options = new ArrayList<>(Arrays.asList("-proc:none", "-nowarn", "-g", "-XDignore.symbol.file"));
    if (MODULAR) options.addAll(Arrays.asList("--patch-module", "java.base=" + folder));

    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    Lifetime.start(args[0]);
    while (true) {
      StringWriter messages = new StringWriter();
      try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
        Iterable<? extends JavaFileObject> units = files.getJavaFileObjectsFromFiles(sources);
        if (!compiler.getTask(messages, discardOutput(files), null, options, null, units).call()) {
          Thread.sleep(1000); // The sources vanish while the JVM exits, which is no failure.
          throw new IllegalStateException(messages.toString());
        }
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private static List<File> unpack(File folder) throws IOException {
    List<File> sources = new ArrayList<>();
    File archive = new File(System.getProperty("java.home"), MODULAR ? "lib/src.zip" : "../src.zip");
    try (ZipFile zip = new ZipFile(archive)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (!entry.getName().startsWith(PACKAGE) || !entry.getName().endsWith(".java")) continue;
        File source = new File(folder, "java/util/" + entry.getName().substring(PACKAGE.length()));
        createFolder(source.getParentFile());
        source.deleteOnExit();
        Files.copy(zip.getInputStream(entry), source.toPath());
        sources.add(source);
      }
    }
    return sources;
  }

  private static void createFolder(File folder) throws IOException {
    if (folder.exists()) return;
    createFolder(folder.getParentFile());
    Files.createDirectory(folder.toPath());
    folder.deleteOnExit();
  }

  private static JavaFileManager discardOutput(JavaFileManager files) {
    return new ForwardingJavaFileManager<JavaFileManager>(files) {
      @Override
      public JavaFileObject getJavaFileForOutput(
          Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        return new SimpleJavaFileObject(new File(name).toURI(), kind) {
          @Override
          public OutputStream openOutputStream() {
            return new ByteArrayOutputStream();
          }
        };
      }
    };
  }
}
