workspace(name = "esmark")

load("//third_party:repositories.bzl", "esmark_repositories")

esmark_repositories()
