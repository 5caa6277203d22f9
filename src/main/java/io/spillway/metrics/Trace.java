package io.spillway.metrics;

import io.spillway.protocol.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what agents report, for the simulator to replay, when its logger is set to DEBUG. */
public final class Trace {
  private static final Logger LOG = LoggerFactory.getLogger("io.spillway.trace");

  private Trace() {}

  public static void message(String containerId, Message message) {
    if (LOG.isDebugEnabled()
        && message.verb != Message.Verb.POLL
        && message.verb != Message.Verb.WRITTEN) {
      LOG.debug(
          "trace-v1 {} {} {} {} {} {} {}",
          System.currentTimeMillis(),
          containerId,
          message.verb,
          message.kind,
          message.lease,
          message.written,
          message.amount);
    }
  }

  public static void applicationEnded(String appId) {
    LOG.debug("trace-v1 {} {} END", System.currentTimeMillis(), appId);
  }
}
