//! Reads the directives of a test file.

use crate::matching::Expectation;
use regex::Regex;
use std::sync::LazyLock;

/// A well-formed directive, with its name and its text.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\s*(?://|;) ([A-Z-]+): (.*\S)").unwrap());

/// A comment that was probably meant as a directive.
static NEAR_MISS: LazyLock<Regex> = LazyLock::new(|| {
    let names = "RUN|EXIT|OUT|ERR|LINE|SIM-ONLY";
    let any_capitals = r"[A-Z][A-Z0-9_-]+\s*:";
    let wrong_case = format!(r"(?i:{names})\s*:");
    let no_colon = format!(r"({names})\b");
    Regex::new(&format!(r"(//|^\s*;)\s*({any_capitals}|{wrong_case}|{no_colon})")).unwrap()
});

#[derive(Debug, Default)]
pub struct FileTest {
    pub runs: Vec<Run>,
    pub sim_only: bool,
}

/// A `RUN` directive, with the expectations that follow it.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub line: usize,
    pub arguments: Vec<String>,
    pub exit: Option<i32>,
    pub out: Vec<Expectation>,
    pub err: Vec<Expectation>,
}

pub fn parse(text: &str) -> Result<FileTest, String> {
    let mut test = FileTest::default();
    for (line, content) in (1..).zip(text.lines()) {
        if let Some(captures) = DIRECTIVE.captures(content) {
            let (_, [name, text]) = captures.extract();
            test.add(line, name, text.trim()).map_err(|problem| format!("line {line}: {problem}"))?;
        } else if NEAR_MISS.is_match(content) {
            return Err(format!("line {line}: a directive has the form `// NAME: text`, on a line of its own"));
        }
    }
    if test.runs.is_empty() {
        return Err("the file has no RUN line".to_owned());
    }
    Ok(test)
}

impl FileTest {
    fn add(&mut self, line: usize, name: &str, text: &str) -> Result<(), String> {
        match name {
            "RUN" => {
                let arguments = shlex::split(text).ok_or("a quote is not closed")?;
                self.runs.push(Run { line, arguments, ..Run::default() });
            }
            "EXIT" => {
                let run = self.current_run()?;
                if run.exit.is_some() {
                    return Err("this RUN already has an EXIT".to_owned());
                }
                run.exit = Some(text.parse().map_err(|_| format!("`{text}` is not an exit status"))?);
            }
            "OUT" => self.current_run()?.out.push(Expectation::Text(text.to_owned())),
            "LINE" => self.current_run()?.out.push(Expectation::NextLine(text.to_owned())),
            "ERR" => self.current_run()?.err.push(Expectation::Text(text.to_owned())),
            "SIM-ONLY" => self.sim_only = true,
            _ => return Err(format!("there is no directive `{name}`")),
        }
        Ok(())
    }

    fn current_run(&mut self) -> Result<&mut Run, &'static str> {
        self.runs.last_mut().ok_or("there is no RUN before this directive")
    }
}

impl Run {
    pub fn needs_gpu(&self) -> bool {
        let words = self.arguments.join(" ").replace("--backend=", "--backend ");
        // With one file, `compare` compares the simulator with a GPU.
        let files = self.arguments.iter().skip(1).take_while(|word| !word.starts_with('-')).count();
        words.contains("--backend gpu") || (words.starts_with("compare ") && files == 1)
    }

    /// The same run on a GPU, if this is a clean `run` that names no back end.
    pub fn repeated_on_gpu(&self) -> Option<Run> {
        let names_backend = self.arguments.iter().any(|word| word.starts_with("--backend"));
        if self.exit.unwrap_or(0) != 0 || self.arguments.first()? != "run" || names_backend {
            return None;
        }
        let mut repeated = self.clone();
        repeated.arguments.push("--backend=gpu".to_owned());
        Some(repeated)
    }
}
