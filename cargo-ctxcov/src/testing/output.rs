//! Captures what a test writes. Of a very long output, only the start and the end are kept.

use crate::process::os::{FileExt, SharedFile};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

pub const MAX_OUTPUT_BYTES: u64 = 1 << 20;

pub struct CapturedOutput(SharedFile);

impl CapturedOutput {
    pub fn new() -> io::Result<Self> {
        SharedFile::new().map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Sends both output streams of `command` to this file, which unlike a pipe needs no thread to drain it.
    pub fn capture(&self, command: &mut Command) -> io::Result<()> {
        let writer = File::options().append(true).open(self.path())?;
        command.stdout(writer.try_clone()?).stderr(writer);
        Ok(())
    }

    /// Frees what [`Self::read`] will leave out, so that a test which prints for ever does not fill the memory.
    pub fn discard_middle(&self) -> io::Result<()> {
        if let Some(middle) = omitted_range(self.length()?) {
            self.0.discard(middle);
        }
        Ok(())
    }

    pub fn read(&self) -> io::Result<String> {
        let length = self.length()?;
        let Some(middle) = omitted_range(length) else { return self.read_range(0..length) };
        let start = self.read_range(0..middle.start)?;
        let end = self.read_range(middle.end..length)?;
        Ok(format!("{start}\n[{} bytes left out]\n{end}", middle.end - middle.start))
    }

    fn length(&self) -> io::Result<u64> {
        Ok(self.0.file.metadata()?.len())
    }

    fn read_range(&self, range: Range<u64>) -> io::Result<String> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.0.file.read_exact_at(&mut bytes, range.start)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The bytes that are left out of an output of this length.
fn omitted_range(length: u64) -> Option<Range<u64>> {
    (length > MAX_OUTPUT_BYTES).then(|| MAX_OUTPUT_BYTES / 2..length - MAX_OUTPUT_BYTES / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_output_keeps_its_start_and_its_end() {
        let half = MAX_OUTPUT_BYTES as usize / 2;
        let start = "s".repeat(half);
        let end = "e".repeat(half);
        let output = CapturedOutput::new().unwrap();
        output.0.file.write_all_at(format!("{start}middle{end}").as_bytes(), 0).unwrap();
        output.discard_middle().unwrap();
        assert!(output.read().unwrap() == format!("{start}\n[6 bytes left out]\n{end}"));
    }
}
