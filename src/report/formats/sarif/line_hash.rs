//! `primaryLocationLineHash`, the only fingerprint that GitHub reads. Its upload action warns about any value but its
//! own, and its REST API computes none.

use rustc_hash::FxHashMap;

const WINDOW: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = 0xFFFF;

/// For each line, a polynomial hash of the UTF-16 units from its start, blanks aside, and its count among equal hashes.
pub fn of_lines(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = text.encode_utf16().chain([END_OF_FILE]).chain([0; WINDOW]).collect();
    let later_starts = (1..units.len()).filter(|&at| units[at - 1] == u16::from(b'\n'));
    let mut seen = FxHashMap::<u64, usize>::default();
    let of_line = |start: usize| {
        let window = &units[start..start + WINDOW];
        let hash = window.iter().fold(0u64, |hash, &unit| hash.wrapping_mul(BASE).wrapping_add(unit.into()));
        format!("{hash:x}:{}", seen.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    };
    [0].into_iter().chain(later_starts).map(of_line).collect()
}
