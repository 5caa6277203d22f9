# shellcheck shell=bash
# The bash that runs a container's command reads this first, through BASH_ENV, if the command does
# not start with java. A script finds its java through JAVA_HOME or PATH. So both are led to a copy
# of Java's home that is made of links, and whose java goes through Spillway's launcher.

spillway_copy=$PWD/.spillway-java
spillway_launcher=${BASH_ENV%/*}/spillway-agent.sh
unset BASH_ENV

# Takes a Java's home, and where its copy goes.
spillway_copy_home() {
  [[ -x $1/bin/java ]] && mkdir -p "$2/bin" "$2/.path" || return
  local entry entries=() tools=()
  for entry in "$1"/*; do [[ $entry == */bin ]] || entries+=("$entry"); done
  for entry in "$1"/bin/*; do [[ $entry == */java ]] || tools+=("$entry"); done
  ln -sf "${entries[@]}" "$2" && ln -sf "$2/bin/java" "$2/.path" || return
  ((${#tools[@]} == 0)) || ln -sf "${tools[@]}" "$2/bin" || return
  {
    printf '#!/bin/bash\njava=%q launcher=%q copy=%q home=%q\n' \
      "$1/bin/java" "$spillway_launcher" "$spillway_copy" "$spillway_home"
    # The JVM, and all that it starts, see the variables as YARN set them.
    # shellcheck disable=SC2016
    printf '%s\n' \
      '[[ $JAVA_HOME != "$copy/home" ]] || JAVA_HOME=$home' \
      'PATH=${PATH//"$copy/path/.path:"/}' \
      '[[ -r $launcher ]] && exec /bin/sh "$launcher" "$java" "$@"' \
      'exec "$java" "$@"'
  } >"$2/bin/java" && chmod +x "$2/bin/java" && [[ -x $2/bin/java ]]
}

{
  spillway_home=${JAVA_HOME-}
  if [[ $spillway_home == /* ]] && spillway_copy_home "$spillway_home" "$spillway_copy/home"; then
    JAVA_HOME=$spillway_copy/home
  fi
  if spillway_java=$(type -P java) && spillway_java=$(readlink -f "$spillway_java") &&
    [[ $spillway_java == */bin/java ]] &&
    spillway_copy_home "${spillway_java%/bin/java}" "$spillway_copy/path"; then
    PATH=$spillway_copy/path/.path:$PATH
  fi
} 2>/dev/null
unset -f spillway_copy_home
unset spillway_copy spillway_launcher spillway_home spillway_java
