package shop;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Checks, prices and signs an order. */
final class Checkout {
  private static final BigDecimal WITH_TAX = new BigDecimal("1.19");
  private static final SecretKeySpec RECEIPT_KEY = new SecretKeySpec(new byte[32], "HmacSHA256");

  private final Catalog catalog;
  private final FraudCheck fraudCheck;
  private final Archive archive;

  Checkout(Catalog catalog, FraudCheck fraudCheck, Archive archive) {
    this.catalog = catalog;
    this.fraudCheck = fraudCheck;
    this.archive = archive;
  }

  String placeOrder(int productId, int quantity, String card) {
    if (fraudCheck.isBlocked(card)) return "declined";
    Catalog.Product product = catalog.product(productId);
    String receipt = quantity + " x " + product.name + " = " + total(product, quantity);
    receipt += " " + sign(receipt);
    archive.add(receipt);
    return receipt;
  }

  private static BigDecimal total(Catalog.Product product, int quantity) {
    BigDecimal net = product.price.multiply(BigDecimal.valueOf(quantity));
    return net.multiply(WITH_TAX).setScale(2, RoundingMode.HALF_UP);
  }

  private static String sign(String receipt) {
    try {
      Mac mac = Mac.getInstance(RECEIPT_KEY.getAlgorithm());
      mac.init(RECEIPT_KEY);
      return Base64.getEncoder().encodeToString(mac.doFinal(receipt.getBytes(StandardCharsets.UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has HmacSHA256", e);
    }
  }
}
