<?xml version="1.0" encoding="UTF-8"?>
<!-- Merge these into each NodeManager's yarn-site.xml. docs/settings.md has the rest. -->
<configuration>
  <!-- Keep the services that you already run, and add spillway. -->
  <property>
    <name>yarn.nodemanager.aux-services</name>
    <value>mapreduce_shuffle,spillway</value>
  </property>
  <property>
    <name>yarn.nodemanager.aux-services.spillway.class</name>
    <value>io.spillway.SpillwayService</value>
  </property>
  <!-- Keep any listeners that you already have. -->
  <property>
    <name>yarn.nodemanager.container-state-transition-listener.classes</name>
    <value>io.spillway.SpillwayListener</value>
  </property>
  <!-- The entries of yarn.nodemanager.local-dirs that are flash. -->
  <property>
    <name>yarn.nodemanager.spillway.flash-dirs</name>
    <value>/mnt/nvme0/yarn</value>
  </property>
</configuration>
