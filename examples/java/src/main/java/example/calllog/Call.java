package example.calllog;

import java.time.Instant;

/** A call from {@code phone} to {@code dnum} that started {@code at} and lasted {@code length} seconds. */
public record Call(String phone, String dnum, int length, int type, Instant at) {}
