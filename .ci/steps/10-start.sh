# The first command of the README, which has to set up a bare clone by itself.
npm start
