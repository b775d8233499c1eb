npm run soak -- --seconds 60
