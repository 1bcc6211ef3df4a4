use clap_complete::Shell;

use crate::error::Result;
use crate::terminal::output;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write a script for
    shell: Shell,
}

pub fn run(args: Args, mut gavel: clap::Command) -> Result<()> {
    // Not straight to stdout, where a closed pipe would make the generator panic.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut gavel, "gavel", &mut script);
    output::print(String::from_utf8_lossy(&script).trim_end())
}
