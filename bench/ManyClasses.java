import java.io.File;
import java.io.IOException;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** `ManyClasses COUNT` loads and links up to COUNT of the JDK's classes, prints `ready LOADED`, and stays busy. */
public class ManyClasses {
  static volatile long sink;

  private static List<String> jdkFiles() throws IOException {
    List<String> names = new ArrayList<>();
    String bootPath = System.getProperty("sun.boot.class.path");
    if (bootPath == null) {
      try (Stream<Path> files = Files.walk(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules"))) {
        files.filter(file -> file.getNameCount() > 2)
            .forEach(file -> names.add(file.subpath(2, file.getNameCount()).toString()));
      }
      return names;
    }
    for (String jar : bootPath.split(File.pathSeparator)) {
      if (!new File(jar).isFile()) continue;
      try (ZipFile zip = new ZipFile(jar)) {
        zip.stream().forEach(entry -> names.add(entry.getName()));
      }
    }
    return names;
  }

  public static void main(String[] args) throws IOException {
    ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
    for (String file : jdkFiles()) {
      if (classes.getLoadedClassCount() >= Integer.parseInt(args[0])) break;
      if (!file.endsWith(".class")) continue;
      String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
      try {
        Class.forName(name, false, ClassLoader.getSystemClassLoader()).getDeclaredConstructors();
      } catch (ClassNotFoundException | LinkageError | SecurityException e) {
        // Its module is not in use, or it is no class at all.
      }
    }
    System.gc();
    System.out.println("ready " + classes.getLoadedClassCount());
    while (true) sink++;
  }
}
