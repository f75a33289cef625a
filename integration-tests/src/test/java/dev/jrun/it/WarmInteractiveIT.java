package dev.jrun.it;

import dev.jrun.it.harness.Warm;

@Warm
class WarmInteractiveIT extends InteractiveIT {}
