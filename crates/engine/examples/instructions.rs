//! Prints the machine instructions in a step of 512 playouts, for each rulesheet and each kernel that works here.

use anygame_engine::{CircuitOptions, Game, Kernel};
use anygame_rules::Rules;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args().skip(1) {
        let game = Game::interpreted(&Rules::parse(&std::fs::read_to_string(&path)?)?)?;
        for kernel in Kernel::available().filter(|&kernel| kernel != Kernel::Portable) {
            let compiled = game.compiled(&CircuitOptions { kernel, ..CircuitOptions::default() })?;
            let summary = compiled.circuit_summary().ok_or("it has no circuit")?;
            println!("{path} {kernel} {}", summary.instructions_per_step);
        }
    }
    Ok(())
}
