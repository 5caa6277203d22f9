# Rules for Prometheus' JMX exporter. If the NodeManager has one already, add these before its own.
# The names are those of Hadoop's /prom, so the alerts and the dashboard work with either.
# They are left untyped, since the exporter would add _total to a counter's name.
includeObjectNames:
  - "Hadoop:service=NodeManager,name=Spillway"
  - "Hadoop:service=NodeManager,name=SpillwayApplications"
lowercaseOutputName: true
rules:
  # At most 20 users a node. Hadoop's /prom does not have these.
  - pattern: 'Hadoop<service=NodeManager, name=SpillwayApplications, key=(.*)><TopUsers>(\w+):'
    attrNameSnakeCase: true
    name: spillway_user_$2
    labels: {user: "$1"}
  - pattern: 'Hadoop<service=NodeManager, name=Spillway><>tag\.Dir\.(\d+): (.*)'
    name: spillway_volume_dir
    value: 1
    labels: {volume: "$1", dir: "$2"}
  - pattern: 'Hadoop<service=NodeManager, name=Spillway><>(volume\w+)\.(\d+):'
    attrNameSnakeCase: true
    name: spillway_$1
    labels: {volume: "$2"}
  - pattern: 'Hadoop<service=NodeManager, name=Spillway><>(\w+):'
    attrNameSnakeCase: true
    name: spillway_$1
