//! `anygame match --log`: a file for each seat of each match, with what its player printed.

use std::path::{Path, PathBuf};

use anygame_engine::Role;
use anygame_players::{Player, Printout};
use anygame_referee::OpenView;

use super::failure::CommandResult;
use super::output::write_file;

pub struct MatchLog {
    folder: PathBuf,
}

impl MatchLog {
    pub fn new(folder: &Path) -> CommandResult<Self> {
        std::fs::create_dir_all(folder)
            .map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
        Ok(Self { folder: folder.to_owned() })
    }

    /// Each step's output comes before its error, if it had one.
    pub fn write(
        &self,
        view: OpenView<'_>,
        number: usize,
        role: Role,
        name: &str,
        player: &mut dyn Player,
    ) -> CommandResult<()> {
        let errors = view.faults().filter(|record| record.role == role);
        let mut parts = player.take_output();
        parts.extend(
            errors.map(|record| Printout { step: record.step, text: format!("[{}]\n", record.fault) }),
        );
        parts.sort_by_key(|part| part.step);
        let role_name = view.game().role_name(role);
        let mut text = format!("{name} as {role_name} in match {number}\n");
        for step in parts.chunk_by(|a, b| a.step == b.step) {
            text += &step[0].step.map_or("\n--- start\n".to_owned(), |step| format!("\n--- step {step}\n"));
            text.extend(step.iter().map(|part| &*part.text));
        }
        // A role's name may be any text, so its number keeps the files apart.
        let plain: String = role_name.chars().filter(|c| c.is_alphanumeric()).take(40).collect();
        write_file(&self.folder.join(format!("match{number}-seat{}-{plain}.log", role.index())), text)
    }
}
