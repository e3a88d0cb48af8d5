package io.frazil.broker.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * Turns SIGTERM and Ctrl-C into a request to stop. A shutdown hook would come too late: Iceberg's
 * own hooks end its thread pools at the same moment, which fails the commits under way.
 *
 * <p>The JDK exports {@code sun.misc.Signal} for this, but javac warns of each mention in a way
 * that cannot be suppressed. Hence the reflection.
 */
final class StopSignal implements AutoCloseable {
  private final CountDownLatch received = new CountDownLatch(1);
  private final Class<?> signalType = Class.forName("sun.misc.Signal");
  private final Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
  private final Map<String, Object> replacedHandlers = new HashMap<>();

  StopSignal() throws ReflectiveOperationException {
    MethodHandle countDown =
        MethodHandles.publicLookup().bind(received, "countDown", MethodType.methodType(void.class));
    Object handler =
        MethodHandleProxies.asInterfaceInstance(
            handlerType, MethodHandles.dropArguments(countDown, 0, signalType));
    for (String name : List.of("TERM", "INT")) {
      replacedHandlers.put(name, swapHandler(name, handler));
    }
  }

  boolean isReceived() {
    return received.getCount() == 0;
  }

  void await() throws InterruptedException {
    received.await();
  }

  /** From now on, a signal ends the process without waiting. */
  @Override
  public void close() throws ReflectiveOperationException {
    for (var replaced : replacedHandlers.entrySet()) {
      swapHandler(replaced.getKey(), replaced.getValue());
    }
  }

  private Object swapHandler(String name, Object handler) throws ReflectiveOperationException {
    Object signal = signalType.getConstructor(String.class).newInstance(name);
    return signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, handler);
  }
}
