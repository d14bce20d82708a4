"""Runs the conformance cases as Bazel tests."""

load("@rules_cc//cc:defs.bzl", "cc_test")
load("//base:defs.bzl", "unit_test")

def weights_of(model):
    """Returns what a test needs in order to use a pinned model.

    Args:
      model: a name such as "esm2-8m".

    Returns:
      A struct: `data`, the label of its files, and `folder`, where the test finds them.
    """
    repository = model.replace("-", "_")
    return struct(data = "@" + repository, folder = "../" + repository)

def subject_test(name, deps = [], data = [], **kwargs):
    """Defines a unit test that runs subjects on ESM-2 8M. See conformance/testing.h.

    Args:
      name: as for unit_test.
      deps: as for unit_test.
      data: added to the weights, esmark, the faulty and sick subjects, and the plug-in.
      **kwargs: passed on to unit_test.
    """
    unit_test(
        name = name,
        size = "large",
        data = data + ["//:esmark", "//conformance/faults:faulty_subject", "//conformance/faults:sick_subject", "//engine/device:sim_plugin.so", weights_of("esm2-8m").data],
        deps = deps,
        **kwargs
    )

def esmark_conformance_test(name, model = "esm2-8m", args = [], data = [], tags = [], **kwargs):
    """Defines a GoogleTest target that runs every case on pretrained weights.

    Args:
      name: the test target.
      model: a pinned model, whose weights are fetched before the test runs.
      args: esmark's shared flags, such as --precision or --subject.
      data: what the subject needs.
      tags: added to `external`, which disables caching because a pass on one machine
        says nothing about another.
      **kwargs: passed on to cc_test.
    """
    esmark = Label("//:esmark")
    weights = weights_of(model)
    cc_test(
        name = name,
        args = ["--esmark=$(rootpath %s)" % esmark, "--model=" + weights.folder] + args,
        data = [esmark, weights.data] + data,
        tags = ["external"] + tags,
        deps = [Label("//conformance:conformance_main")],
        **kwargs
    )
