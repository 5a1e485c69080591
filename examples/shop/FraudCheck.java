package shop;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Random;

/** Knows the cards that were reported stolen. */
final class FraudCheck {
  private final Collection<String> blockedCards = new ArrayList<>();

  FraudCheck() {
    Random random = new Random(0);
    while (blockedCards.size() < 100_000) blockedCards.add(randomCard(random));
  }

  static String randomCard(Random random) {
    return Long.toString(4_000_000_000_000_000L + random.nextInt(100_000_000));
  }

  boolean isBlocked(String card) {
    return blockedCards.contains(card);
  }
}
