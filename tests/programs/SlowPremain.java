/** A Java agent that says `starting` on stderr, and holds the JVM's start until a byte arrives on stdin. */
public class SlowPremain {
  public static void premain(String options) throws Exception {
    System.err.println("starting");
    System.in.read();
  }
}
