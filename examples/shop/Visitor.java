package shop;

import java.util.Random;

/** Makes up the request lines of people who mostly browse and sometimes buy. */
final class Visitor {
  private final Random random;

  Visitor(Random random) {
    this.random = random;
  }

  String nextRequest() {
    if (random.nextInt(3) > 0) {
      return "GET /search?q=" + Catalog.pick(Catalog.MATERIALS, random)
          + "+" + Catalog.pick(Catalog.THINGS, random);
    }
    return "POST /checkout?product=" + random.nextInt(Catalog.SIZE) + "&quantity=" + (1 + random.nextInt(4))
        + "&card=" + FraudCheck.randomCard(random);
  }
}
