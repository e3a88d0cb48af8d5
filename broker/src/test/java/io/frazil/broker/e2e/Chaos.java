package io.frazil.broker.e2e;

import io.frazil.testkit.FaultProxy;
import io.frazil.testkit.FaultProxy.Fault;
import io.frazil.testkit.FrazilProcess;
import java.util.Random;

/**
 * Seeded faults. The system properties {@code frazil.kills} and {@code frazil.seed} set how many
 * and which. A seed repeats the choices, though not the timing of the processes.
 */
final class Chaos {
  static final int KILLS = Integer.getInteger("frazil.kills", 2);
  static final long SEED = Long.getLong("frazil.seed", 1);

  private final Random random = new Random(SEED);

  Chaos() {
    System.out.printf("Faults from -Dfrazil.seed=%d -Dfrazil.kills=%d%n", SEED, KILLS);
  }

  int choose(int choices) {
    return random.nextInt(choices);
  }

  /** Sleeps for up to several commit intervals. */
  void pause() throws InterruptedException {
    Thread.sleep(random.nextInt(1_500));
  }

  /**
   * Sends SIGKILL at a random moment and starts the broker again, now and then to kill its start.
   */
  void killAndRestart(FrazilProcess broker) throws InterruptedException {
    do {
      pause();
      if (!broker.process().isAlive()) {
        throw new AssertionError("The broker ended by itself:\n" + broker.process().log());
      }
      broker.relaunch();
    } while (random.nextInt(5) == 0);
    broker.awaitReady();
  }

  /** From now on, two writes in five fail: before their work, after it, or to do it much later. */
  void makeUnreliable(FaultProxy proxy) {
    Random faults = new Random(random.nextLong());
    proxy.inject(
        request ->
            switch (faults.nextInt(10)) {
              case 0 -> Fault.FAIL_BEFORE;
              case 1, 2 -> isWrite(request) ? Fault.FAIL_AFTER : Fault.NONE;
              case 3 -> isWrite(request) ? Fault.HOLD : Fault.NONE;
              default -> Fault.NONE;
            });
  }

  static boolean isWrite(FaultProxy.Request request) {
    return !request.method().equals("GET") && !request.method().equals("HEAD");
  }
}
