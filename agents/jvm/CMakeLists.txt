# The JVM agent.
