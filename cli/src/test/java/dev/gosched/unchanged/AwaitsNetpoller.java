package dev.gosched.unchanged;

/** A program that ends once the netpoller has served one of its reads, and fails if that does not come. */
public final class AwaitsNetpoller {
    private AwaitsNetpoller() {}

    public static void main(String[] args) throws Exception {
        OnNetpoller.awaitTheNetpoller();
        System.out.println("served");
    }
}
