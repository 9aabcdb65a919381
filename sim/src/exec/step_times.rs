//! Shows where a worker's time goes, step by step, if `WARPCHECK_STEP_TIMES` is set.

use crate::mask::CHUNK;
use crate::step::{Plan, Registers};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

static IS_ASKED_FOR: LazyLock<bool> = LazyLock::new(|| std::env::var_os("WARPCHECK_STEP_TIMES").is_some());

/// A step that seems to take longer than this has lost its core to another process.
const MAX_TIME: Duration = Duration::from_micros(500);

#[derive(Default)]
struct Row {
    description: String,
    runs: u64,
    time: Duration,
    /// Summed over the runs: the active lanes, and all the lanes of the chunks that they lie in.
    active_lanes: u64,
    spanned_lanes: u64,
}

/// It prints its table to standard error when it is dropped.
pub struct StepTimes {
    lanes: usize,
    /// One for each step, and a last one for the time from one workgroup to the next.
    rows: Vec<Row>,
    running: Option<(usize, Instant)>,
    /// What one reading of the clock adds to a step.
    clock_time: Duration,
}

impl StepTimes {
    pub fn if_asked_for(plan: &Plan) -> Option<StepTimes> {
        if !*IS_ASKED_FOR {
            return None;
        }
        let descriptions = plan.steps.iter().map(|step| plan.describe(step)).chain(["between workgroups".into()]);
        let rows = descriptions.map(|description| Row { description, ..Row::default() }).collect();
        let clock_time = (0..100).map(|_| Instant::now().elapsed()).min().unwrap_or_default();
        Some(StepTimes { lanes: plan.threads(), rows, running: None, clock_time })
    }

    /// Ends the step that was running, and begins the one with this index.
    pub fn begin(&mut self, index: usize, registers: &Registers) {
        if let Some((last, start)) = self.running {
            self.rows[last].time += Some(start.elapsed()).filter(|&time| time < MAX_TIME).unwrap_or_default();
        }
        let row = &mut self.rows[index];
        row.runs += 1;
        row.active_lanes += registers.active.count();
        row.spanned_lanes += (registers.chunks.len() * CHUNK) as u64;
        self.running = Some((index, Instant::now()));
    }
}

impl Drop for StepTimes {
    fn drop(&mut self) {
        let mut table =
            format!("a plan of {} lanes\n step       runs       ms   ns/run  spanned  active\n", self.lanes);
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| row.runs > 0) {
            let runs = row.runs as f64;
            let seconds = (row.time.as_secs_f64() - self.clock_time.as_secs_f64() * runs).max(0.0);
            table += &format!(
                "{index:5} {:10} {:8.2} {:8.0} {:8.0} {:6.0}%  {}\n",
                row.runs,
                seconds * 1e3,
                seconds * 1e9 / runs,
                row.spanned_lanes as f64 / runs,
                100.0 * row.active_lanes as f64 / row.spanned_lanes.max(1) as f64,
                row.description,
            );
        }
        eprint!("{table}");
    }
}
