package notes;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.web.SecurityFilterChain;

/** Two demo users, who send their password with each request. */
@Configuration
class WebSecurity {
  @Bean
  SecurityFilterChain filters(HttpSecurity http) throws Exception {
    return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
        .httpBasic(Customizer.withDefaults())
        .csrf(csrf -> csrf.disable())
        .build();
  }

  @Bean
  UserDetailsService users() {
    return name ->
        switch (name) {
          case "writer" ->
              User.withUsername(name).password("{noop}demo").authorities("notes.write").build();
          case "reader" -> User.withUsername(name).password("{noop}demo").build();
          default -> throw new UsernameNotFoundException("No such user");
        };
  }
}
