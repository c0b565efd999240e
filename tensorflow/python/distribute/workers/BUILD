load("//tools/build:rules.bzl", "tf_py_library", "tf_py_tests")

tf_py_library(
    name = "workers",
    exclude = ["testdata"],
)

tf_py_tests(
    size = "medium",
    data = ["@mpi//:folder.txt"],
    env = {"MPI_FOLDER_FILE": "$(rootpath @mpi//:folder.txt)"},
    # MPICH's launcher listens on every interface, so it is given loopback alone.
    tags = ["block-network"],
)
