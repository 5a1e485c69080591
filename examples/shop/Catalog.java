package shop;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** The products, with an index of the words in their names. */
final class Catalog {
  static final int SIZE = 2000;
  static final String[] MATERIALS = {"oak", "steel", "linen", "glass", "wool", "brass", "cork", "clay"};
  static final String[] THINGS = {"lamp", "chair", "table", "vase", "rug", "shelf", "bowl", "clock"};
  private static final int RESULTS_PER_PAGE = 8;

  static final class Product {
    final String name;
    final BigDecimal price;
    final double rating;

    Product(Random random) {
      name = pick(MATERIALS, random) + " " + pick(THINGS, random);
      price = BigDecimal.valueOf(500 + random.nextInt(200_000), 2);
      rating = random.nextDouble();
    }
  }

  private final List<Product> products = new ArrayList<>();
  private final Map<String, List<Product>> byWord = new HashMap<>();

  Catalog(Random random) {
    while (products.size() < SIZE) {
      Product product = new Product(random);
      products.add(product);
      for (String word : product.name.split(" ")) {
        byWord.computeIfAbsent(word, absent -> new ArrayList<>()).add(product);
      }
    }
  }

  static String pick(String[] words, Random random) {
    return words[random.nextInt(words.length)];
  }

  Product product(int id) {
    return products.get(id);
  }

  List<Product> search(String query) {
    return best(match(query));
  }

  private Map<Product, Double> match(String query) {
    Map<Product, Double> scores = new HashMap<>();
    for (String word : query.split(" ")) {
      for (Product product : byWord.getOrDefault(word, Collections.emptyList())) {
        scores.merge(product, 1 + product.rating, Double::sum);
      }
    }
    return scores;
  }

  private static List<Product> best(Map<Product, Double> scores) {
    return scores.entrySet().stream()
        .filter(entry -> entry.getValue() > 2)
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(RESULTS_PER_PAGE)
        .map(Map.Entry::getKey)
        .collect(Collectors.toList());
  }
}
