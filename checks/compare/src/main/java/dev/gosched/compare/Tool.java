package dev.gosched.compare;

import dev.gosched.testkit.Simulation;
import kotlin.Unit;
import org.jetbrains.lincheck.Lincheck;
import org.pastalab.fray.core.observers.TimelineCoverageType;
import org.pastalab.fray.core.randomness.ControlledRandomProvider;
import org.pastalab.fray.core.scheduler.POSScheduler;
import org.pastalab.fray.junit.plain.FrayInTestLauncher;

/** A tool that runs a program under many schedules, with its default search, and throws at the first that fails. */
enum Tool {
    KIT {
        @Override
        void explore(int schedules, Runnable program) {
            Simulation.ofSeeds(schedules).run(program::run);
        }
    },

    /** Its record of coverage is turned off, which only makes it faster. */
    FRAY {
        private static final int TIMEOUT_SECONDS = 120;

        @Override
        void explore(int schedules, Runnable program) {
            FrayInTestLauncher.INSTANCE.launchFray(
                    program,
                    new POSScheduler(),
                    new ControlledRandomProvider(),
                    schedules,
                    TIMEOUT_SECONDS,
                    false,
                    TimelineCoverageType.NONE,
                    _ -> Unit.INSTANCE);
        }
    },

    LINCHECK {
        @Override
        void explore(int schedules, Runnable program) {
            Lincheck.runConcurrentTest(schedules, program);
        }
    };

    abstract void explore(int schedules, Runnable program);
}
