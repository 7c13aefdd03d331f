module consumer {
    requires dev.gosched;
    requires java.management;
}
