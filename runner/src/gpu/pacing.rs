//! Sizes a launch's submissions, so that none runs long enough for a driver's watchdog to reset the device.

use std::time::Duration;

/// Windows resets the device after 2 s.
const TARGET: Duration = Duration::from_millis(250);
/// Fewer workgroups than this run at once on most GPUs, so a smaller submission would be no shorter.
const FEWEST_WORKGROUPS: u32 = 64;
/// Bounds the harm if later workgroups take longer than the first.
const MAX_GROWTH: f64 = 8.0;

/// How many workgroups of one shader go into its next submission.
#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    pub workgroups: u32,
}

impl Default for Pacing {
    fn default() -> Pacing {
        Pacing { workgroups: FEWEST_WORKGROUPS }
    }
}

impl Pacing {
    pub fn record(&mut self, workgroups: u32, took: Duration) {
        let growth = TARGET.div_duration_f64(took).min(MAX_GROWTH);
        let fitting = (f64::from(workgroups) * growth) as u32;
        // A quick remainder of a launch is no reason to shrink.
        let least = if took > TARGET { FEWEST_WORKGROUPS } else { self.workgroups };
        self.workgroups = fitting.max(least);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_grow_to_the_target_and_shrink_back() {
        let mut pacing = Pacing::default();
        let mut after = |workgroups, milliseconds| {
            pacing.record(workgroups, Duration::from_millis(milliseconds));
            pacing.workgroups
        };
        assert_eq!(after(64, 0), 512);
        assert_eq!(after(512, 125), 1024);
        assert_eq!(after(3, 1), 1024);
        assert_eq!(after(1024, 1000), 256);
        assert_eq!(after(256, 9000), 64);
    }
}
