/** Prints `ready`, echoes its input, and exits when the input ends. */
public class Idle {
  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    for (int next; (next = System.in.read()) >= 0; ) System.out.write(next);
    System.out.flush();
  }
}
