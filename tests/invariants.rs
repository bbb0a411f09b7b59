//! An invariant of a field needs every store to it to have been seen.

mod common;

use common::{CXX, HIP, Project};

const USE: &str = "#include <hip/hip_runtime.h>
#include \"grid.h\"
Grid::Grid() { (void)hipMalloc(&cells, 64); }
float Grid::corner() const { return cells[0]; }
";

fn project(other: &str, command: &str, text: &str) -> Project {
    let mut project = Project::new();
    project.write("grid.h", "struct Grid { Grid(); float corner() const; float* cells; };\n");
    project.unit("grid.hip", HIP, USE);
    project.unit(other, command, format!("#include \"grid.h\"\n{text}"));
    project
}

#[test]
fn a_partial_view_withholds_the_finding_and_counts_it() {
    let project = project("other.hip", HIP, "");
    assert!(project.run(&["-p", "."]).expect(1).out.contains("`Grid::cells` gets it here"));
    for partial in ["grid.hip", "--exclude=other.hip"] {
        assert!(project.run(&["-p", ".", partial]).expect(0).err.contains("1 withheld"));
    }
}

#[test]
fn a_plain_unit_that_knows_the_class_is_read_first() {
    let project = project("other.cpp", CXX, "void to_host(Grid& grid) { grid.cells = new float[16]; }\n");
    assert!(project.run(&["-p", "."]).expect(0).err.contains("0 withheld"));
}
