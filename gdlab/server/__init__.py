"""What all visitors share: the networks, the threads that read pictures, and the limits on time and memory."""
