# Checks the course itself: each solver passes its cases, and each wrong solution is still caught.
# Set the variable JUDGE_GIT_URL to the repository that you install judge from.
name: judge
on: [push, pull_request]
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --git "$JUDGE_GIT_URL" judge
        env:
          JUDGE_GIT_URL: ${{ vars.JUDGE_GIT_URL }}
      - uses: actions/checkout@v4
      - run: judge grade cases/ --config judge.toml
