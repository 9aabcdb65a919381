//! The values that `--watch` shows.

use crate::diagnostic::show_id;
use crate::jobs::watch::{Observation, Threads, WatchOutcome};
use std::fmt;

/// A line for each observation.
impl fmt::Display for WatchOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.observations.is_empty() && !self.is_cut_short {
            return writeln!(f, "no watched thread defines a watched value");
        }
        let has_later_launch = self.observations.iter().filter_map(|it| it.threads).any(|threads| threads.launch > 0);
        for Observation { name, line, threads, turn, elements } in &self.observations {
            let values: Vec<String> = elements.iter().map(|&(ty, bits)| ty.show(bits)).collect();
            let values = if let [only] = &values[..] { only.clone() } else { format!("[{}]", values.join(", ")) };
            let place = threads.map_or("host".to_owned(), |threads| describe(threads, has_later_launch));
            writeln!(f, "line {line}, {place}, turn {turn}: {name} = {values}")?;
        }
        if self.is_cut_short {
            writeln!(f, "and more: narrow it with --thread and --workgroup, or raise --watch-limit")?;
        }
        Ok(())
    }
}

fn describe(threads: Threads, names_launch: bool) -> String {
    let workgroup = show_id(threads.workgroup);
    let first = show_id(threads.first);
    let last = show_id(threads.last);
    let launch = if names_launch { format!("launch {}, ", threads.launch) } else { String::new() };
    if first == last {
        format!("{launch}workgroup {workgroup}, thread {first}")
    } else {
        format!("{launch}workgroup {workgroup}, threads {first} to {last}")
    }
}
