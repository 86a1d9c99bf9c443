// TLE limits alone
static void *work(void *unused) { return spin(900), unused; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
    return report(0);
}
