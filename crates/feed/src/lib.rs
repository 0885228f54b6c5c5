//! Internal to swarmtrack, and free to change: pushes reports to a platform.
