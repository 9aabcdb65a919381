//! The orders in which a launch can run. A GPU may choose any of them.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Workgroups start in order, and the subgroups of each run in lockstep. This one gives the results.
    Usual,
    LastWorkgroupFirst,
    /// Each subgroup runs as far as it can before the next has its turn.
    FirstSubgroupFirst,
    LastSubgroupFirst,
}

impl Order {
    pub fn separates_subgroups(self) -> bool {
        matches!(self, Order::FirstSubgroupFirst | Order::LastSubgroupFirst)
    }

    /// Whether the lanes of an atomic update memory from the last to the first.
    pub fn reverses_lanes(self) -> bool {
        matches!(self, Order::LastWorkgroupFirst | Order::LastSubgroupFirst)
    }

    /// Which of `count` workgroups is the `n`th to start.
    pub fn nth_workgroup(self, n: u64, count: u64) -> u64 {
        if self == Order::LastWorkgroupFirst { count - 1 - n } else { n }
    }
}
