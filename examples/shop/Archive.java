package shop;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.GZIPOutputStream;

/** Sorts and compresses receipts in the background. */
final class Archive {
  private final BlockingQueue<String> pending = new LinkedBlockingQueue<>();
  private final ByteArrayOutputStream latestBatch = new ByteArrayOutputStream();
  private long stored;

  void add(String receipt) {
    pending.add(receipt);
  }

  void storeBatch() {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    List<String> batch = new ArrayList<>();
    stored += pending.drainTo(batch);
    Collections.sort(batch);
    latestBatch.reset();
    try (Writer out = new OutputStreamWriter(new GZIPOutputStream(latestBatch), StandardCharsets.UTF_8)) {
      for (String receipt : batch) out.append(receipt).append('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long stored() {
    return stored;
  }
}
