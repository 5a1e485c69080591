import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/** `H2Load SECONDS` runs two clients of a small shop on an in-memory database. It needs h2.jar on the class path. */
public class H2Load {
  private static final String URL = "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE";
  private static final int CLIENTS = 2;
  private static final int CUSTOMERS = 1000;
  private static final int ORDERS_KEPT = 10000;

  static volatile long checksum;

  public static void main(String[] args) throws SQLException {
    try (Connection db = DriverManager.getConnection(URL); Statement sql = db.createStatement()) {
      sql.execute("create table customer(id int primary key, name varchar, region int, spent bigint)");
      sql.execute("create table orders(id bigint primary key, customer int, amount int, note varchar)");
      sql.execute("create index on orders(customer)");
      sql.execute("insert into customer select x, 'customer ' || x, mod(x, 20), 0"
          + " from system_range(0, " + (CUSTOMERS - 1) + ")");
    }
    Lifetime.start(args[0]);
    for (int i = 0; i < CLIENTS; i++) {
      int client = i;
      new Thread(() -> serve(client), "client-" + client).start();
    }
  }

  /** Each client has its own customers and order ids, so that none waits for a row lock. */
  private static void serve(int client) {
    Random random = new Random(client);
    try (Connection db = DriverManager.getConnection(URL)) {
      db.setAutoCommit(false);
      for (long order = client; ; order += CLIENTS) {
        int customer = random.nextInt(CUSTOMERS / CLIENTS) * CLIENTS + client;
        int amount = random.nextInt(500);
        execute(db, "insert into orders values(?, ?, ?, ?)", order, customer, amount, "order " + order);
        execute(db, "update customer set spent = spent + ? where id = ?", amount, customer);
        execute(db, "delete from orders where id = ?", order - ORDERS_KEPT);
        execute(db, "select amount from orders where customer = " + customer + " order by amount desc limit 5");
        if (random.nextInt(200) == 0) {
          execute(db, "select sum(amount), region from orders o join customer c on o.customer = c.id"
              + " where note like ? group by region order by 1", "%" + random.nextInt(10));
        }
        db.commit();
      }
    } catch (SQLException e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static void execute(Connection db, String text, Object... values) throws SQLException {
    try (PreparedStatement sql = db.prepareStatement(text)) {
      for (int i = 0; i < values.length; i++) sql.setObject(i + 1, values[i]);
      if (!sql.execute()) return;
      for (ResultSet rows = sql.getResultSet(); rows.next(); ) checksum += rows.getLong(1);
    }
  }
}
