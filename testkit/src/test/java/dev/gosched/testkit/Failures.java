package dev.gosched.testkit;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gosched.Body;

final class Failures {
    private Failures() {}

    static SimulationFailure of(Simulation simulation, Body body) {
        return assertThrows(SimulationFailure.class, () -> simulation.run(body));
    }

    static SimulationFailure of(Body body) {
        return of(Simulation.ofSeed(1), body);
    }
}
