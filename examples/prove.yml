# Proves every pull request, whoever wrote it. Save it as .github/workflows/prove.yml.
name: prove
on: pull_request
permissions:
  contents: read
jobs:
  prove:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # Set the variable CREWLINE_SOURCE to where you keep crewline: git+https://HOST/OWNER/crewline@COMMIT
      - run: pipx install "$CREWLINE_SOURCE"
        env:
          CREWLINE_SOURCE: ${{ vars.CREWLINE_SOURCE }}
      - run: crewline prove --base "origin/$GITHUB_BASE_REF" --markdown | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash  # turns on pipefail, so that a failed proof fails the job
