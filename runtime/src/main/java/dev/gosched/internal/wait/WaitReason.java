package dev.gosched.internal.wait;

/** What a goroutine waits for, in Go's words. */
public enum WaitReason {
    CHAN_RECEIVE("chan receive"),
    CHAN_SEND("chan send"),
    SELECT("select"),
    SELECT_NO_CASES("select (no cases)"),
    SLEEP("sleep"),
    SEMAPHORE("semacquire"),
    MUTEX("sync.Mutex.Lock"),
    READ_LOCK("sync.RWMutex.RLock"),
    WRITE_LOCK("sync.RWMutex.Lock"),
    WAIT_GROUP("sync.WaitGroup.Wait"),
    CONDITION("sync.Cond.Wait");

    private final String words;

    WaitReason(String words) {
        this.words = words;
    }

    @Override
    public String toString() {
        return words;
    }
}
