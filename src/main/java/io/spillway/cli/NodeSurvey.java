package io.spillway.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.spillway.text.Format;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;

/** Asks many nodes the same thing at once, and keeps those that did not answer. */
final class NodeSurvey {
  /** The threads mostly wait, and each node that hangs holds one for a while. */
  private static final int THREADS = 128;

  /** By address, each with its problem. */
  final Map<String, String> unanswered = new TreeMap<>();

  final Set<String> withoutSpillway = new TreeSet<>();
  int answered;

  private transient boolean over;

  /** Runs on many threads at once. */
  interface Question<T> {
    T ask(NodeWeb.Visit node) throws IOException, InterruptedException;
  }

  private NodeSurvey() {}

  /** Gives the answers to {@code take} one at a time, as they come, so that none need be kept. */
  static <T> NodeSurvey of(
      NodeWeb web,
      Collection<URI> nodes,
      double seconds,
      Question<T> question,
      BiConsumer<String, T> take)
      throws InterruptedException {
    NodeSurvey survey = new NodeSurvey();
    ExecutorService threads =
        Executors.newFixedThreadPool(THREADS, new ThreadFactoryBuilder().setDaemon(true).build());
    nodes.forEach(node ->
        survey.unanswered.put(
            node.toString(), "no answer within " + Format.number(seconds) + " seconds"));
    nodes.forEach(node -> threads.execute(() -> survey.ask(web.visit(node), question, take)));
    threads.shutdown();
    threads.awaitTermination((long) (1000 * seconds), MILLISECONDS);
    synchronized (survey) {
      survey.over = true;
    }
    threads.shutdownNow();
    return survey;
  }

  /** A line for each node that gave no figures. */
  List<String> problems() {
    List<String> lines = new ArrayList<>();
    unanswered.forEach((node, problem) -> lines.add(node + " did not answer: " + problem));
    withoutSpillway.forEach(
        node -> lines.add(node + " lacks Spillway, or has one that is too old"));
    return lines;
  }

  private <T> void ask(NodeWeb.Visit visit, Question<T> question, BiConsumer<String, T> take) {
    String node = visit.address.toString();
    try {
      T answer = question.ask(visit);
      record(() -> {
        take.accept(node, answer);
        unanswered.remove(node);
        answered++;
      });
    } catch (NodeWeb.NoSpillwayException e) {
      record(() -> {
        withoutSpillway.add(node);
        unanswered.remove(node);
      });
    } catch (IOException | InterruptedException | RuntimeException e) {
      record(() -> unanswered.put(node, NodeWeb.describe(e)));
    }
  }

  private synchronized void record(Runnable change) {
    if (!over) {
      change.run();
    }
  }
}
