#!/bin/sh
# Runs a container's java command, which it is given as its arguments, with Spillway's agent if the
# JVM can start with one, and exactly as it was given if not.
#
# A JVM exits when it cannot load an agent, and the causes are too many to list: an old or trimmed
# Java, or an option from the command, the environment or a file. So unless everything is known to
# be harmless, the JVM is first started on trial. There the agent ends it before the job's code runs.

spillway_agent=${0%.sh}.jar
spillway_java=$1
shift

is_plain_java() {
  [ -z "$JAVA_TOOL_OPTIONS$JDK_JAVA_OPTIONS$_JAVA_OPTIONS$OPENJ9_JAVA_OPTIONS" ] || return 1
  set -- "${spillway_java%/bin/java}"
  # The first file marks Java 9 and later with the module for agents, and the others Java 8.
  [ -f "$1/lib/libinstrument.so" ] || [ -f "$1/jre/lib/ext/nashorn.jar" ] ||
    [ -f "$1/lib/ext/nashorn.jar" ] || return 1
  # A script in java's place may add options of its own.
  IFS= read -r spillway_start <"$spillway_java"
  case $spillway_start in '#!'*) return 1 ;; esac
}

has_plain_options() {
  spillway_is_value=
  for spillway_word; do
    if [ -n "$spillway_is_value" ]; then
      spillway_is_value=
      continue
    fi
    case $spillway_word in
      -Djava.system.class.loader* | -Djava.home=* | -Djdk.module.* | -Dsun.boot.*) return 1 ;;
      -cp | -classpath | --class-path | --add-opens | --add-exports) spillway_is_value=yes ;;
      -D* | -server | -ea | -ea:* | -verbose:gc | -Xm[nsx]* | -Xss* | -Xlog*) ;;
      --add-opens=* | --add-exports=* | --enable-native-access=* | --add-modules=jdk.incubator.vector) ;;
      -agentlib:* | -agentpath:* | -javaagent:*) ;;
      -XX:[+-]Use*GC | -XX:[+-]UseNUMA | -XX:[+-]UseGC* | -XX:*GCThreads=* | -XX:*GC*Millis=*) ;;
      -XX:*Ratio=* | -XX:*Percent=* | -XX:*Percentage=* | -XX:MaxDirectMemorySize=*) ;;
      -XX:[+-]PrintGC* | -XX:[+-]AlwaysPreTouch | -XX:TieredStopAtLevel=* | -XX:HeapDumpPath=*) ;;
      -XX:OnOutOfMemoryError=* | -XX:[+-]*OnOutOfMemoryError | -XX:[+-]Ignore*Options) ;;
      -jar) return 0 ;;
      -* | @*) return 1 ;;
      *) return 0 ;;
    esac
  done
}

passes_trial() {
  spillway_said=$("$spillway_java" "-javaagent:$spillway_agent=trial" "$@" 2>&1 </dev/null)
  [ $? = 86 ] && return 0
  [ -z "$LOG_DIRS" ] ||
    printf 'This JVM runs without the agent, since it would not start with it:\n%.4000s\n' \
      "$spillway_said" >>"${LOG_DIRS%%,*}/spillway.log"
  return 1
}

if { [ -r "$spillway_agent" ] && { is_plain_java && has_plain_options "$@" || passes_trial "$@"; }; } 2>/dev/null; then
  exec "$spillway_java" "-javaagent:$spillway_agent" "$@"
fi
exec "$spillway_java" "$@"
