package shop;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a request, routes it and renders the answer. */
final class Server {
  private static final Pattern PARAMETER = Pattern.compile("[?&](\\w+)=([^&]*)");

  private final Catalog catalog;
  private final Checkout checkout;
  private final LongAdder served = new LongAdder();

  Server(Catalog catalog, Checkout checkout) {
    this.catalog = catalog;
    this.checkout = checkout;
  }

  String handle(String request) {
    served.increment();
    Map<String, String> parameters = parse(request);
    if (request.startsWith("GET /search")) return render(catalog.search(parameters.get("q")));
    return checkout.placeOrder(Integer.parseInt(parameters.get("product")),
        Integer.parseInt(parameters.get("quantity")), parameters.get("card"));
  }

  long served() {
    return served.sum();
  }

  private static Map<String, String> parse(String request) {
    Map<String, String> parameters = new HashMap<>();
    for (Matcher match = PARAMETER.matcher(request); match.find(); ) {
      parameters.put(match.group(1), match.group(2).replace('+', ' '));
    }
    return parameters;
  }

  private static String render(List<Catalog.Product> products) {
    StringBuilder page = new StringBuilder("<ul>");
    for (Catalog.Product product : products) {
      page.append(String.format(Locale.US, "<li>%s, $%,.2f</li>", product.name, product.price));
    }
    return page.append("</ul>").toString();
  }
}
