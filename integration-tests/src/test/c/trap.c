/* Runs an instruction that no CPU has. */
int main(void) {
#ifdef __aarch64__
    __asm__("udf #0");
#else
    __asm__("ud2");
#endif
}
