package io.spillway.agent.engine.hadoop;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.reflect.Reflect;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes a MapReduce reducer report each lost map output, so that the map is run again.
 *
 * <p>A reducer asks a node for up to 20 outputs at once, and the node refuses them all if one is
 * lost. Left alone, the reducer blames all of them, waits, and gives up before it has told its
 * application master of any. With these hooks it asks for them one at a time, and reports just
 * those that fail, every two seconds until the master acts. A node that cannot be reached, and an
 * output that has been reported in vain, are left to Hadoop.
 */
public final class FetchHooks {
  private static final long REPORT_EVERY_NANOS = SECONDS.toNanos(2);

  /**
   * The master needs three reports, which reach it with a status that is sent every few seconds.
   */
  private static final int MAX_REPORTS = 10;

  private static final long WAIT_MILLIS = 100;

  /** What a hook returns for a call without a result that it has dealt with. */
  private static final Object DONE = new Object();

  /** The outputs that were part of a request that failed. */
  private static final Map<Object, Suspect> SUSPECTS = new ConcurrentHashMap<>();

  /** Each fetcher is a thread, which makes one request at a time. */
  private static final ThreadLocal<Request> REQUEST = new ThreadLocal<>();

  private static final class Suspect {
    final int reports;
    final long dueAt;

    Suspect(int reports, long dueAt) {
      this.reports = reports;
      this.dueAt = dueAt;
    }
  }

  private static final class Request {
    final List<Object> maps = new ArrayList<>();
    boolean refusedByServer;
  }

  private FetchHooks() {}

  public static List<Object> mapsToFetch(Object scheduler, Object host) throws IOException {
    REQUEST.remove();
    // Nothing may fail once the maps have been taken from the scheduler, or they would be dropped.
    Reflect.requireMethod(scheduler.getClass(), "putBackKnownMapOutput", 2);
    List<?> offered = (List<?>) Reflect.call(scheduler, "getMapsForHost", host);
    Request request = new Request();
    request.maps.addAll(choose(offered));
    for (Object map : offered) {
      if (!request.maps.contains(map)) {
        Reflect.call(scheduler, "putBackKnownMapOutput", host, map);
      }
    }
    if (request.maps.isEmpty() && !offered.isEmpty()) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(WAIT_MILLIS));
    }
    REQUEST.set(request);
    return request.maps;
  }

  public static @Nullable Integer responseCode(int code) {
    Request request = REQUEST.get();
    if (request != null) {
      request.refusedByServer = code == HttpURLConnection.HTTP_INTERNAL_ERROR;
    }
    return null;
  }

  /**
   * With NodeManager recovery on, a reducer repeats a failed read for 30 seconds. Once is enough.
   */
  public static @Nullable Object retryForAWhile(Object fetcher, Object host, IOException failure) {
    Request request = REQUEST.get();
    return request != null && SUSPECTS.containsKey(request.maps.get(0)) ? DONE : null;
  }

  public static @Nullable Object copyFailed(
      Object scheduler, Object map, Object host, boolean readFailed, boolean unreachable)
      throws IOException {
    Request request = REQUEST.get();
    if (request == null || !(readFailed || request.refusedByServer)) {
      return null;
    }
    if (request.maps.size() > 1) {
      SUSPECTS.put(map, new Suspect(0, System.nanoTime()));
      return DONE;
    }
    Suspect before = SUSPECTS.get(map);
    int reports = before == null ? 0 : before.reports;
    if (reports == MAX_REPORTS) {
      return null;
    }
    synchronized (scheduler) {
      Reflect.call(Reflect.field(scheduler, "status"), "addFetchFailedMap", map);
    }
    SUSPECTS.put(map, new Suspect(reports + 1, System.nanoTime() + REPORT_EVERY_NANOS));
    return DONE;
  }

  /** All that are not suspects, or else one suspect whose turn has come. */
  private static List<?> choose(List<?> offered) {
    List<Object> trusted = new ArrayList<>(offered);
    trusted.removeAll(SUSPECTS.keySet());
    for (int at = 0; trusted.isEmpty() && at < offered.size(); at++) {
      if (System.nanoTime() - requireNonNull(SUSPECTS.get(offered.get(at))).dueAt >= 0) {
        return offered.subList(at, at + 1);
      }
    }
    return trusted;
  }
}
