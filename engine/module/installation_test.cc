#include "engine/module/installation.h"

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "engine/module/nvidia_wheels.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

namespace fs = std::filesystem;

constexpr char kVersionHeader[] =
    "#define TORCH_VERSION_MAJOR 2\r\n#define TORCH_VERSION_MINOR 11\r\n"
    "#define TORCH_VERSION_PATCH 3\r\n";

class InstallationTest : public testing::Test {
 protected:
  fs::path Write(const fs::path& name, std::string_view contents = "") {
    const fs::path path = folder_.path() / name;
    ABSL_EXPECT_OK(CreateFolder(path.parent_path()));
    ABSL_EXPECT_OK(WriteFileAtomically(path, contents));
    return path;
  }

  fs::path WriteLibTorch(const fs::path& name) {
    Write(LibTorchInstallation{name}.Library("torch_cpu"));
    Write(name / "include/torch/headeronly/version.h", kVersionHeader);
    return fs::canonical(folder_.path() / name);
  }

  // Imitates a Python interpreter whose torch is at `origin`.
  fs::path WritePython(const fs::path& name, const std::string& origin) {
    const fs::path python =
        Write(name, "#!/bin/sh\necho banner; echo 'torch: " + origin + "'\n");
    fs::permissions(python, fs::perms::owner_all);
    return python;
  }

  const TempFolder folder_ = Must(TempFolder::Create());
};

TEST_F(InstallationTest, EveryWayOfNamingAWheelFindsIt) {
  const fs::path torch = WriteLibTorch("my env/site-packages/torch");
  Write(torch / "version.py", "__all__ = []\n__version__ = '2.11.3+cu130'\n");
  const fs::path python =
      WritePython("my env/bin/python", torch / "__init__.py");
  for (const fs::path& path :
       {torch, torch / "", torch / "lib",
        LibTorchInstallation{torch}.Library("torch_cpu"), python.parent_path(),
        torch.parent_path(), python, folder_.path() / "my env"}) {
    const LibTorchInstallation found = Must(FindLibTorch(path));
    EXPECT_EQ(found.folder, torch) << path;
    EXPECT_EQ(found.release, "2.11");
    EXPECT_EQ(found.version, "2.11.3+cu130");
  }
}

TEST_F(InstallationTest, AnArchiveHasItsOwnFileForTheBuild) {
  const fs::path libtorch = WriteLibTorch("libtorch");
  EXPECT_EQ(Must(FindLibTorch(libtorch)).version, "2.11.3");
  Write("libtorch/build-version", "2.11.3+rocm7.1\n");
  EXPECT_EQ(Must(FindLibTorch(libtorch)).version, "2.11.3+rocm7.1");
}

TEST_F(InstallationTest, CondasPythonPackageLeadsToItsPrefix) {
  const fs::path prefix = WriteLibTorch("conda");
  Write("conda/conda-meta/history");
  const LibTorchInstallation package = {prefix / "lib/site-packages/torch"};
  ABSL_ASSERT_OK(CreateFolder(package.folder / "lib"));
  fs::create_symlink(LibTorchInstallation{prefix}.Library("torch_cpu"),
                     package.Library("torch_cpu"));
  EXPECT_EQ(Must(FindLibTorch(package.folder)).folder, prefix);
}

TEST(NvidiaWheelsTest, AreThoseOfTheBuildsOwnCudaInTheOrderOfTheirNeeds) {
  const TempFolder site = Must(TempFolder::Create());
  const auto add = [&](const std::string& name) {
    const std::filesystem::path path = site.path() / name;
    EXPECT_TRUE(CreateFolder(path.parent_path()).ok() &&
                WriteFileAtomically(path, "").ok());
    return path;
  };
  add("nvidia/cublas/lib/libcublas.so.12");
  const auto cublas = add("nvidia/cu13/lib/libcublas.so.13");
  const auto cublas_lt = add("nvidia/cu13/lib/libcublasLt.so.13");
  const auto builtins = add("nvidia/cu13/lib/libnvrtc-builtins.so.13.0");
  const auto cudnn = add("nvidia/cudnn/lib/libcudnn.so.9");
  const LibTorchInstallation torch = {site.path() / "torch", "2.11",
                                      "2.11.0+cu130"};
  EXPECT_THAT(NvidiaLibrariesOf(torch), testing::IsEmpty());
  add(torch.Library("torch_cuda"));
  EXPECT_THAT(NvidiaLibrariesOf(torch),
              testing::ElementsAre(cublas_lt, cublas, builtins, cudnn));
}

TEST_F(InstallationTest, AMistakeIsBadInputAndAnAbsenceIsUnavailable) {
  constexpr auto kUnavailable = absl::StatusCode::kUnavailable;
  EXPECT_THAT(FindLibTorch(folder_.path() / "typo"), IsBadInput("typo"));
  EXPECT_THAT(FindLibTorch("true"), IsBadInput("not a Python interpreter"));
  EXPECT_THAT(FindLibTorch(folder_.path()),
              FailsWith(kUnavailable, "libtorch_cpu"));
  EXPECT_THAT(FindLibTorch(WritePython("python", "")),
              FailsWith(kUnavailable, "has no torch"));
  const fs::path libtorch = WriteLibTorch("libtorch");
  fs::remove_all(libtorch / "include");
  EXPECT_THAT(FindLibTorch(libtorch), FailsWith(kUnavailable, "version.h"));
}

}  // namespace
}  // namespace esmark::internal
