package io.spillway.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.math.LongMath;
import java.math.RoundingMode;

/**
 * A modelled job history in Rumen's format: sorts of a half, a quarter and two eighths of the
 * input.
 */
final class GridmixTrace {
  private static final int[] INPUT_DIVISORS = {2, 4, 8, 8};
  private static final long TASK_BYTES = 64 << 20;
  private static final int ROW_BYTES = 100;

  private GridmixTrace() {}

  static String json(int dataMb, int copies) {
    StringBuilder trace = new StringBuilder();
    for (int number = 1; number <= copies * INPUT_DIVISORS.length; number++) {
      long bytes = ((long) dataMb << 20) / INPUT_DIVISORS[(number - 1) % INPUT_DIVISORS.length];
      int tasks = (int) LongMath.divide(bytes, TASK_BYTES, RoundingMode.UP);
      String id = String.format("_1_%04d", number);
      ObjectNode job = new ObjectMapper().createObjectNode();
      job.put("jobID", "job" + id)
          .put("user", "bench")
          .put("jobName", "sort")
          .put("queue", "default");
      job.put("outcome", "SUCCESS")
          .put("submitTime", number)
          .put("launchTime", number)
          .put("finishTime", 1000);
      job.put("totalMaps", tasks).put("totalReduces", tasks);
      addTasks(job.putArray("mapTasks"), id + "_m", "MAP", tasks, bytes / tasks);
      addTasks(job.putArray("reduceTasks"), id + "_r", "REDUCE", tasks, bytes / tasks);
      trace.append(job).append('\n');
    }
    return trace.toString();
  }

  private static void addTasks(ArrayNode list, String id, String type, int tasks, long bytes) {
    for (int number = 0; number < tasks; number++) {
      String taskId = String.format("%s_%06d", id, number);
      ObjectNode task =
          list.addObject()
              .put("taskID", "task" + taskId)
              .put("taskType", type)
              .put("taskStatus", "SUCCESS");
      ObjectNode attempt = task.putArray("attempts").addObject();
      attempt
          .put("attemptID", "attempt" + taskId + "_0")
          .put("result", "SUCCESS")
          .put("startTime", 100)
          .put("finishTime", 200);
      for (String field :
          new String[] {
            "hdfsBytesRead", "hdfsBytesWritten", "mapOutputBytes", "reduceShuffleBytes"
          }) {
        attempt.put(field, bytes);
      }
      for (String field :
          new String[] {
            "mapInputRecords", "mapOutputRecords", "reduceInputRecords", "reduceOutputRecords"
          }) {
        attempt.put(field, bytes / ROW_BYTES);
      }
    }
  }
}
