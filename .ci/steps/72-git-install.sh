# An install from git, which has neither dist/ nor prebuilds and so builds both. It takes the last commit.
. test/package/project.sh

git init --quiet --bare --initial-branch main "$scratch/opencl-ts.git"
git --git-dir "$scratch/opencl-ts.git" fetch --quiet --depth 1 "$repository" HEAD:main
JOBS=max new_project "git+file://$scratch/opencl-ts.git"
check_project
