package dev.gosched.internal.sched;

import dev.gosched.internal.sched.queue.IdleProtocol;

/** What the idle protocol needs to know of a scheduler. */
final class IdleHost implements IdleProtocol.Host<Processor> {
    private final Scheduler scheduler;

    IdleHost(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public boolean hasWork(boolean besidesLookout) {
        // The global queue first: a share is in its ring before it has left there.
        if (!scheduler.global.isEmpty() || !scheduler.hogs.isEmpty()) return true;
        for (Processor p : scheduler.processors.active().array()) {
            if (!p.runQueue.isEmpty() && !(besidesLookout && p.pace.isKeepingUp())) return true;
        }
        return false;
    }

    @Override
    public long nextTimer() {
        return scheduler.processors.nextTimer();
    }

    @Override
    public boolean isPolling() {
        return scheduler.netpoller.isInUse();
    }

    @Override
    public long now() {
        return scheduler.clock.now();
    }

    @Override
    public boolean startWorker(Processor processor) {
        return scheduler.machines.start(processor);
    }

    @Override
    public boolean watch(IdleProtocol.Worker<Processor> watcher, long nanos) {
        return scheduler.netpoller.await(((Machine) watcher.thread).pollingTurn, nanos);
    }

    @Override
    public void alert(IdleProtocol.Worker<Processor> worker) {
        scheduler.netpoller.alert((Machine) worker.thread);
    }

    @Override
    public void becameBusy(boolean last) {
        scheduler.sysmon.becameBusy(last);
    }
}
