package dev.jrun.launcher.ring.member;

/** What a member says of itself when it has come up, and waits to be given its ring. */
public record MemberHello(String hostName, String contact, long heapBytes, int gpuCount) {}
